"""What a plugin implements, and what it is given. docs/plugins.md names the parts that are kept stable."""
