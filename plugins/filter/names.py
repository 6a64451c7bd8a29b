"""Where each filter is defined, so that only the modules in use are imported."""

_BY_MODULE = {
    "standard": """abs attr batch capitalize center count dictsort e escape filesizeformat first float forceescape
        format groupby indent int items join last length list lower max min replace reverse round safe slice
        string striptags sum title tojson trim truncate upper urlencode urlize wordcount wordwrap xmlattr""",
    "choices": "default mandatory ternary type_debug",
    "sequences": "combinations flatten permutations product reject rejectattr select selectattr sort zip_longest",
    "randomness": "random shuffle",
    "sets": "difference intersect symmetric_difference union unique",
    "mappings": "combine dict2items extract items2dict rekey_on_member subelements",
    "numbers": "human_readable human_to_bytes log root",
    "text": "b64decode b64encode quote regex_escape regex_findall regex_replace regex_search split urldecode urlsplit",
    "comments": "comment",
    "paths": """basename commonpath dirname expanduser expandvars fileglob normpath path_join realpath relpath splitext
        win_basename win_dirname win_splitdrive""",
    "formats": "from_json from_yaml from_yaml_all pprint to_json to_nice_json to_nice_yaml to_yaml",
    "dates": "strftime to_datetime",
    "digests": "checksum md5 to_uuid",
    "secrets": "password_hash unvault vault",
}

PLUGINS = {name: f"{module}:{name}" for module, names in _BY_MODULE.items() for name in names.split()} | {
    "bool": "choices:bool_filter",
    "d": "choices:default",
    "map": "sequences:map_items",
    "zip": "sequences:zip_shortest",
    "pow": "numbers:power",
    "hash": "digests:hex_digest",
    "sha1": "digests:checksum",
}
