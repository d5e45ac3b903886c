"""The `tenon` command with the libraries that it loads, so that an action declares all it runs."""

_SCRIPT = """
set -euo pipefail
mkdir -p "$2/bin" "$2/lib/tenon"
cp -L "$1" "$2/bin/tenon"
ldd "$1" | sed -n 's/^\\s*\\(\\S*\\) => \\(\\/.*\\) (0x.*/\\1 \\2/p' | while read -r name path; do
  case $name in
    libc.so* | libm.so* | libdl.so* | librt.so* | libpthread.so* | libresolv.so* | *ld-linux*) ;;
    *) cp -L "$path" "$2/lib/tenon/$name" ;;
  esac
done
"""

def _relocatable_compiler_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(
        command = _SCRIPT,
        arguments = [ctx.executable.binary.path, folder.path],
        inputs = [ctx.executable.binary],
        outputs = [folder],
        # It reads the pinned packages where they were installed.
        execution_requirements = {"no-remote-exec": "1"},
        mnemonic = "TenonBundle",
    )
    return [DefaultInfo(files = depset([folder]))]

relocatable_compiler = rule(
    implementation = _relocatable_compiler_impl,
    doc = "A folder with bin/tenon, and in lib/tenon all that it needs but the C library.",
    attrs = {"binary": attr.label(mandatory = True, executable = True, cfg = "target")},
)
