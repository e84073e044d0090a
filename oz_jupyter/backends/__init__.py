"""Whatever writes drafts: one small contract, one module per kind."""
