#!/usr/bin/env bash
# Usage: check.sh bzlmod | workspace [all] | bazel9 MODULES
# Builds and runs project/ outside the checkout, with a plain Bazel and Tenon from a git URL.
#
#   bzlmod     Bazel 7, with the system's compiler.
#   workspace  Bazel 7, with the pinned compiler. Without `all`, it analyzes everything, but builds
#              only what needs no LLVM.
#   bazel9     Bazel 9, with the system's compiler. That release has no C++ rules of its own, so
#              the folder MODULES must hold rules_cc, rules_shell, bazel_skylib, bazel_features and
#              apple_support, each in a folder of its name.
set -euo pipefail
mode=${1:?say bzlmod, workspace or bazel9}
release=bazel
if [[ $mode == bazel9 ]]; then
  release=bazel9
  real_modules=$(readlink -f "${2:?say where the modules are}")
fi
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD
tools=$(third_party/install_packages.sh "third_party/packages/$release.txt")
cache=$(dirname "$tools")
install_base=("$tools"/share/bazel/install/*/)
stand_ins=$root/third_party/stand_ins
work=$(mktemp -d)
trap 'bazel shutdown; chmod -R u+w "$work"; rm -rf "$work"' EXIT

bazel() {
  JAVA_HOME=$tools/lib/jvm "$tools/bin/bazel-real" --install_base="${install_base[0]%/}" \
    --output_base="$work/output" --output_user_root="$cache/output" "$@"
}

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# The working tree as a commit, so that this checks what is not committed yet too.
git init --quiet "$work/tenon"
git ls-files -z --cached --others --exclude-standard | tar --null -T - --ignore-failed-read -c | tar -C "$work/tenon" -x
git -C "$work/tenon" add .
git -C "$work/tenon" -c user.name=Tenon -c user.email= commit --quiet -m Snapshot
origin="remote = 'file://$work/tenon', commit = '$(git -C "$work/tenon" rev-parse HEAD)'"

cp -R tests/consumer/project "$work/project"
cd "$work/project"
cat >.bazelrc <<END
common --curses=no --show_progress_rate_limit=60
build --disk_cache=$cache/disk --incompatible_strict_action_env --test_output=errors
build --host_compilation_mode=fastbuild --define=tenon_precompile=true
END

# An Abseil of the project's own, with nothing in its targets.
mkdir "$work/abseil"
echo 'module(name = "abseil-cpp")' >"$work/abseil/MODULE.bazel"
touch "$work/abseil/WORKSPACE"
git -C "$work/tenon" grep -ho '@com_google_absl//[a-z0-9_/:]*' -- '*BUILD' | sort -u |
  while IFS=: read -r package name; do
    mkdir -p "$work/abseil/${package#*//}"
    echo "filegroup(name = '${name:-${package##*/}}')" >>"$work/abseil/${package#*//}/BUILD"
  done

# The argument is any further declaration. The stand-ins only keep Bazel off the network.
write_workspace() {
  for name in rules_cc bazel_skylib rules_python; do
    echo "local_repository(name = '$name', path = '$stand_ins/$name')"
  done
  cat <<END
$1
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
git_repository(name = "tenon", $origin)
load("@tenon//third_party:dependencies.bzl", "tenon_dependencies")
tenon_dependencies()
END
} >WORKSPACE

write_module() {
  cat <<END
bazel_dep(name = "platforms", version = "0.0.9")
bazel_dep(name = "rules_cc", version = "0.0.11")
bazel_dep(name = "tenon")
git_override(module_name = "tenon", $origin)
$1
END
} >MODULE.bazel

# Stands in for each module that Bazel itself depends on.
override_modules() {
  mkdir "$work/modules"
  cp -R "$stand_ins"/rules_{cc,python} "${install_base[0]}/platforms" "$work/modules"
  chmod -R u+w "$work/modules"
  sed -nE '/repo_name = None/d; s/^bazel_dep\(name = "([^"]*)".*/\1/p' "${install_base[0]}/embedded_tools/MODULE.bazel" |
    while read -r name; do
      mkdir -p "$work/modules/$name"
      echo "module(name = '$name')" >"$work/modules/$name/MODULE.bazel"
      echo "common --override_module=$name=$work/modules/$name" >>.bazelrc
    done
  cat >>"$work/modules/platforms/MODULE.bazel" <<END
bazel_dep(name = "rules_license", version = "0")
use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")
END
  mkdir "$work/modules/rules_license/rules"
  touch "$work/modules/rules_license/rules/BUILD"
  printf 'def license(name, **kwargs):\n    native.filegroup(name = name, applicable_licenses = [])\n' \
    >"$work/modules/rules_license/rules/license.bzl"
}

if [[ $mode == workspace ]]; then
  compiler=$("$root/third_party/install_packages.sh" "$root/third_party/packages/compiler.txt")
  echo "common --noenable_bzlmod --repo_env=CC=$compiler/bin/clang" >>.bazelrc
  declare_dependencies=write_workspace
  own_abseil="local_repository(name = 'abseil-cpp', path = '$work/abseil')"
else
  echo "common --noenable_workspace --lockfile_mode=off" >>.bazelrc
  # A sandbox for each file would only slow this down.
  echo "build --strategy=CppCompile=local" >>.bazelrc
  override_modules
  declare_dependencies=write_module
  own_abseil="bazel_dep(name = 'abseil-cpp')
local_path_override(module_name = 'abseil-cpp', path = '$work/abseil')
override_repo(use_extension('@tenon//third_party:extensions.bzl', 'dependencies'), com_google_absl = 'abseil-cpp')"
fi
if [[ $mode == bazel9 ]]; then
  for name in rules_cc rules_shell bazel_skylib bazel_features apple_support; do
    echo "common --override_module=$name=$real_modules/$name" >>.bazelrc
  done
  # rules_cc loads this one name of protobuf's.
  mkdir -p "$work/modules/protobuf/bazel/common"
  touch "$work/modules/protobuf/bazel/common/BUILD"
  echo 'ProtoInfo = provider()' >"$work/modules/protobuf/bazel/common/proto_info.bzl"
  sed -i 's,@bazel_tools//tools/cpp:unix,@rules_cc//cc/private/toolchain:unix,' aarch64/BUILD
fi

build_everything() {
  bazel test --keep_going :run_both :scale_test :shader_test :kernels_test
  cat bazel-bin/both.log
  bazel run :scale_benchmark
  bazel build :scale --output_groups=asm,ir,schedule
  grep -q 'scale.v4:' bazel-bin/scale.s || fail "the assembly has no variant for x86-64-v4"

  # shellcheck source=tests/tutorial/follow.sh
  source "$root/tests/tutorial/follow.sh"
  mkdir tutorial
  (cd tutorial && write_files "$root/docs/tutorial.md")
  run_commands "$root/docs/tutorial.md" '^bazel '

  local cross
  cross=$("$root/third_party/install_packages.sh" "$root/third_party/packages/aarch64.txt")
  echo "PREFIX = '$cross'" >aarch64/prefix.bzl
  bazel run :kernels_test --platforms=//aarch64 --extra_toolchains=//aarch64:toolchain \
    --dynamic_mode=off --run_under="$cross/bin/qemu-execve-aarch64"
}

$declare_dependencies ""
if [[ $mode == workspace && ${2:-} != all ]]; then
  bazel build --nobuild :all
  bazel run :shader
else
  build_everything
fi

# A project that sets no flags compiles the prefix headers as plain text.
bazel build --define=tenon_precompile=false @tenon//ir:gpu

if bazel build :trespasser 2>"$work/log" || ! grep -q 'is not visible from' "$work/log"; then
  fail "a private target was not refused"
fi

# This loads Tenon's own tests too, which are written for Bazel 7.
if [[ $mode != bazel9 ]]; then
  bazel query --noimplicit_deps 'attr(visibility, public, kind(rule, @tenon//...))' |
    sed -E 's,^@[^/]*,,; s,/([a-z_]+):\1$,/\1,' | sort >"$work/public"
  sed -nE 's,^\| .(//[a-z_/:]*). \|.*,\1,p' "$root/docs/bazel.md" | sort | diff - "$work/public" ||
    fail "docs/bazel.md does not list exactly the public targets"
fi

$declare_dependencies "$own_abseil"
# Status 3 is for a package that did not load, as one of Bazel 9's own for Windows does not.
bazel query --keep_going --noimplicit_deps 'deps(:jit)' >"$work/log" || (($? == 3))
if ! grep -q 'abseil-cpp.*//absl/status' "$work/log" || grep 'absl.*:everything' "$work/log"; then
  fail "the project's own Abseil is not the only one"
fi
