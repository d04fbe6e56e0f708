"""Format 2's types. One reading of an annotation gives both the contract and the conversion of values."""
