"""Any chat for Nova, by copy and paste."""

NOVA_API = 1
