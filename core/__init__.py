"""The engine. It knows no screen and no concrete plugin. Private, except `plugin_api`."""
