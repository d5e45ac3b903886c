"""Builds files into a program."""

load("@tenon_cc_api//:defs.bzl", "CcInfo")

_SCRIPT = """
out=$1 header=$2 function=$3
shift 3
{
  echo "#include \\"$header\\""
  echo "std::vector<std::string_view> tenon::$function() {"
  echo "  using namespace std::string_view_literals;"
  echo "  return {"
  for file in "$@"; do
    od -An -v -to1 "$file" | sed 's/ /\\\\/g; s/.*/"&"/'
    echo '""sv,'
  done
  echo "  };"
  echo "}"
} >"$out"
"""

def _embed_impl(ctx):
    files = ctx.files.files + [
        library.pic_static_library or library.static_library
        for target in ctx.attr.libraries
        for linker_input in target[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
    ]
    out = ctx.actions.declare_file(ctx.label.name + ".cc")
    ctx.actions.run_shell(
        command = _SCRIPT,
        arguments = [out.path, ctx.attr.header, ctx.attr.function] + [file.path for file in files],
        inputs = files,
        outputs = [out],
        mnemonic = "Embed",
    )
    return [DefaultInfo(files = depset([out]))]

embed = rule(
    implementation = _embed_impl,
    doc = "Generates `std::vector<std::string_view> tenon::FUNCTION()`, which returns the files.",
    attrs = {
        "files": attr.label_list(allow_files = True),
        "function": attr.string(mandatory = True),
        "header": attr.string(mandatory = True, doc = "Declares the function."),
        "libraries": attr.label_list(providers = [CcInfo], doc = "With their dependencies."),
    },
)
