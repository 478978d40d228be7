"""What a model is told: typed items, packed into messages by the one sender."""
