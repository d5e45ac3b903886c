"""A program with the libraries that it loads, so that it runs wherever it is copied."""

_SCRIPT = """
set -euo pipefail
mkdir -p "$2/bin" "$2/lib/tenon"
cp -L "$1" "$2/bin/$3"
for file in "${@:4}"; do
  case $file in
    *.so*) cp -L "$file" "$2/lib/tenon" ;;
    *) cp -L "$file" "$2/bin" ;;
  esac
done
ldd "$1" | sed -n 's/^\\s*\\(\\S*\\) => \\(\\/.*\\) (0x.*/\\1 \\2/p' | while read -r name path; do
  case $name in
    libc.so* | libm.so* | libdl.so* | librt.so* | libpthread.so* | libresolv.so* | *ld-linux*) ;;
    *) cp -L "$path" "$2/lib/tenon/$name" ;;
  esac
done
"""

# This one library comes with 20 MB of debugging information.
_STRIP = """
chmod u+w "$2"/lib/tenon/libstdc++.so*
{strip} --strip-debug "$2"/lib/tenon/libstdc++.so*
"""

def _relocatable_program_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(
        command = _SCRIPT + (_STRIP.format(strip = ctx.var["STRIP"]) if ctx.attr.strip else ""),
        arguments = [ctx.executable.binary.path, folder.path, ctx.attr.program] + [file.path for file in ctx.files.files],
        inputs = depset(ctx.files.files, transitive = [ctx.attr.binary[DefaultInfo].default_runfiles.files]),
        outputs = [folder],
        mnemonic = "TenonBundle",
    )
    return [DefaultInfo(files = depset([folder]))]

relocatable_program = rule(
    implementation = _relocatable_program_impl,
    doc = "A folder with bin/PROGRAM, and in lib/tenon all that it needs but the C library.",
    attrs = {
        "binary": attr.label(mandatory = True, executable = True, cfg = "target"),
        "files": attr.label_list(allow_files = True, doc = "Libraries that it opens as it runs, and scripts to go beside it."),
        "program": attr.string(mandatory = True, doc = "What the binary is called in the folder."),
        "strip": attr.bool(doc = "Makes it smaller. Needs the C++ toolchain in `toolchains`."),
    },
)
