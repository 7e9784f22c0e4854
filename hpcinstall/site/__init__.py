"""Site configs: their schema and layering."""
