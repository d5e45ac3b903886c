"""Writes down a target's place in the build graph, for tests to check."""

_LabelsInfo = provider("All that a target is linked from.", fields = ["labels"])

def _collect_impl(target, ctx):
    below = [dep[_LabelsInfo].labels for dep in getattr(ctx.rule.attr, "deps", [])]
    return [_LabelsInfo(labels = depset([str(target.label)], transitive = below))]

_collect = aspect(implementation = _collect_impl, attr_aspects = ["deps"])

def _dependency_list_impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(out, "\n".join(ctx.attr.target[_LabelsInfo].labels.to_list()))
    return [DefaultInfo(files = depset([out]))]

dependency_list = rule(
    implementation = _dependency_list_impl,
    doc = "A file of the same name with a label on each line: `target` and its transitive `deps`.",
    attrs = {"target": attr.label(mandatory = True, aspects = [_collect])},
)
