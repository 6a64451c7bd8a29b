"""A strategy is a function that takes a batch through its play."""

PLUGINS = {
    "linear": "linear:run_linear",
    "debug": "linear:run_debug",
    "free": "free:run_free",
    "host_pinned": "free:run_host_pinned",
}
