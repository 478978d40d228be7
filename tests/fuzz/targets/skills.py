"""A skill's page: read, asked for its rights, and written again as an export."""

from nova_skills import exporting, tools
from nova_skills.page import MAX_NAME
from nova_skills.skill import parse_page

SEEDS = [
    "---\nname: tidy-up\ndescription: Removes dead code.\n---\n\n# Tidy up\n\nDo it.\n",
    "---\nName: 'Caf\xe9 Notes'\ndescription: >\n  Folded\n  text: here\ntags: [a, b]\n"
    "allowed-tools: Read, Grep, Bash(git diff:*)\nlicense: MIT # why\n---\nBody\n",
    "---\nname: x\ntools:\n  - read\n  - Edit(src/**)\nfiles:\n  - path: a.md\n"
    "    shareable: true\n  - b/*.py\nmetadata:\n  nova-tags: '[x]'\n  version: \"1\"\n...\n",
    "---\nglobs: *.py\nalways: true\nkey: {a: &x [1], b: *x}\ndescription:\n  Use: when\n---\n",
    "# No front matter\n\n> A first paragraph\nthat goes on.\n\n---\n",
]
TOKENS = [
    *("---\n", "...\n", "name: ", "description: ", "tags: ", "files: ", "shareable: ", "tools: "),
    *("allowed-tools: ", "metadata:\n", "  nova-", "compatibility: ", "- ", "? ", "  - ", "a: "),
    *("&a ", "*a", "<<: *a\n", "!!python/object ", "|\n", ">-\n", "null", "~", "Bash(", ")", "("),
    *('"\\ud800"', '"\\U99999999"', "\\x00", "%YAML 1.1\n", "../", "nul"),
]


def check(data, folder):
    page = parse_page(data, "by-place")
    assert 0 < len(page.name) <= MAX_NAME
    assert not set(page.name) & set("./\\:")  # it becomes the name of a folder
    "".join([page.description, *page.tags, *page.files, *page.shareable]).encode()
    rights = tools.rights(page)
    exported = parse_page(exporting.serialised(page).encode(), "elsewhere")
    assert set(tools.rights(exported).states) <= set(rights.states)
