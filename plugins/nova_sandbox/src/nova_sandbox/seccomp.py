"""A filter for the calls that namespaces don't contain.

A vsock reaches the host of a virtual machine, such as Windows under WSL2. io_uring could open one
unseen, and the kernel's keyrings hold the person's logins.
"""

import errno
import platform
import struct

from nova_core.api import NovaError

_MACHINES = {
    "x86_64": (0xC000003E, 41, (248, 249, 250, 425)),
    "aarch64": (0xC00000B7, 198, (217, 218, 219, 425)),
}
"""The audit number; `socket`; and `add_key`, `request_key`, `keyctl` and `io_uring_setup`."""
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_CALL, _MACHINE, _FIRST_ARGUMENT = 0, 4, 16
_X32_CALLS, _AF_VSOCK = 0x40000000, 40
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def call_filter() -> bytes:
    """Classic BPF. A test is followed by how many steps to skip if it holds, and if it doesn't."""
    if platform.machine() not in _MACHINES:
        raise NovaError(f"It supports x86_64 and aarch64, and this is {platform.machine()}")
    machine, socket, refused = _MACHINES[platform.machine()]
    steps = [(_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, machine), _REFUSE]
    steps += [(_LOAD, 0, 0, _CALL), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _REFUSE]
    for call in refused:
        steps += [(_IF_EQUAL, 0, 1, call), _REFUSE]
    steps += [(_IF_EQUAL, 1, 0, socket), _ALLOW]
    steps += [(_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 1, _AF_VSOCK), _REFUSE, _ALLOW]
    return b"".join(struct.pack("HBBI", *step) for step in steps)
