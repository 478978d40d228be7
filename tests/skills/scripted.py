"""Replies for the mock provider."""


def reply(status, **fields):
    return {"protocol": "nova-agent/1", "status": status, **fields}


def done(summary="Finished."):
    return reply("DONE", summary=summary)


def patch(path, old, new):
    diff = f"--- a/{path}\n+++ b/{path}\n@@\n-{old}\n+{new}\n"
    return reply("PATCH_READY", summary="Change it", patch=diff)


def block(text):
    return f"Here it is:\n\n````text\n{text}\n````\n\nAnything else?"


def fake_token():
    return "ghp" + "_" + "Zx8Qw3Er5Ty7Ui9Op1As2Df4Gh6Jk0LmNbVc"
