"""The mapped source: a site's own tables, as its mapping.toml describes them."""
