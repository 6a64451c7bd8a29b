"""The kinds of inventory source."""

PLUGINS = {
    "advanced_host_list": "host_list:ADVANCED_PLUGIN",
    "auto": "auto:PLUGIN",
    "host_list": "host_list:PLUGIN",
    "ini": "ini:PLUGIN",
    "script": "script:PLUGIN",
    "toml": "toml:PLUGIN",
    "yaml": "yaml:PLUGIN",
}
