"""Where each test is defined, so that only the modules in use are imported."""

_STANDARD = """boolean callable divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer
    iterable le lessthan lower lt mapping ne none number odd sameas sequence string test true upper == != < <= > >="""

_NAMES = {
    "values:defined": "defined",
    "values:undefined": "undefined",
    "values:truthy": "truthy",
    "values:falsy": "falsy",
    "values:all_true": "all",
    "values:any_true": "any",
    "values:contains": "contains",
    "values:subset": "subset issubset",
    "values:superset": "superset issuperset",
    "values:nan": "nan isnan",
    "values:vault_encrypted": "vault_encrypted",
    "results:failed": "failed failure",
    "results:succeeded": "succeeded success successful",
    "results:changed": "changed change",
    "results:skipped": "skipped skip",
    "results:reachable": "reachable",
    "results:unreachable": "unreachable",
    "results:timedout": "timedout",
    "results:started": "started",
    "results:finished": "finished",
    "text:match": "match",
    "text:search": "search",
    "text:regex": "regex",
    "text:uri": "uri",
    "text:url": "url",
    "text:urn": "urn",
    "versions:compare": "version version_compare",
    "files:absolute": "abs is_abs",
    "files:directory": "directory is_dir",
    "files:exists": "exists",
    "files:file": "file is_file",
    "files:link": "link is_link",
    "files:link_exists": "link_exists",
    "files:mount": "mount is_mount",
    "files:same_file": "same_file is_same_file",
    "files:vaulted_file": "vaulted_file",
}

PLUGINS = {name: f"standard:{name}" for name in _STANDARD.split()} | {
    name: place for place, names in _NAMES.items() for name in names.split()
}
