"""The archive for those who do not use Bazel."""

load("@tenon_cc_api//:defs.bzl", "CcInfo", "find_cc_toolchain", "use_cc_toolchain")

_SCRIPT = """
set -euo pipefail
out=$1 compiler=$2 ar=$3
shift 3
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -RL "$compiler" "$folder/tenon"
chmod -R u+w "$folder"
while (($#)); do
  place=$folder/tenon/$1
  mkdir -p "$(dirname "$place")"
  if [[ $place == *.a ]]; then "$ar" qsD "$place" "$2" 2>/dev/null; else install -m 644 "$2" "$place"; fi
  shift 2
done
tar -C "$folder" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=go=rX -c tenon |
  gzip -n -3 >"$out"
"""

def _objects(target):
    return [
        object
        for linker_input in target[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for object in library.pic_objects or library.objects
    ]

def _package_archive_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    places = [(place, file) for target, place in ctx.attr.libraries.items() for file in _objects(target)]
    for target, folder in ctx.attr.files.items():
        places += [(folder + "/" + file.basename, file) for file in target.files.to_list()]
    out = ctx.actions.declare_file("tenon.tar.gz")
    ctx.actions.run_shell(
        command = _SCRIPT,
        arguments = [out.path, ctx.file.compiler.path, toolchain.ar_executable] +
                    [word for place, file in places for word in (place, file.path)],
        inputs = depset([ctx.file.compiler] + [file for _, file in places], transitive = [toolchain.all_files]),
        outputs = [out],
        mnemonic = "TenonPackage",
    )
    return [DefaultInfo(files = depset([out]))]

package_archive = rule(
    implementation = _package_archive_impl,
    doc = "tenon.tar.gz, which holds one folder that works wherever it is unpacked.",
    attrs = {
        "compiler": attr.label(mandatory = True, allow_single_file = True),
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "The folder of each."),
        "libraries": attr.label_keyed_string_dict(providers = [CcInfo], doc = "The .a file of each."),
    },
    toolchains = use_cc_toolchain(),
)
