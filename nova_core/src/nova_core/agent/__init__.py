"""The task loop, with its sessions and approvals. It reaches the person through `Interface`."""
