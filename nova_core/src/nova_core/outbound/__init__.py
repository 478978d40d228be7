"""The one door to a model: the secret check, consent and the ledger."""
