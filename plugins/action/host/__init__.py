"""Actions that work on a host, but have a part to play on the controller."""

PLUGINS = {
    "assemble": "assemble:Assemble",
    "async_status": "async_status:AsyncStatus",
    "copy": "copy:Copy",
    "dnf": "managers:Dnf",
    "fetch": "fetch:Fetch",
    "gather_facts": "gather_facts:GatherFacts",
    "package": "managers:Package",
    "raw": "raw:Raw",
    "reboot": "reboot:Reboot",
    "script": "script:Script",
    "service": "managers:Service",
    "template": "template:Template",
    "unarchive": "unarchive:Unarchive",
    "uri": "uri:Uri",
    "wait_for_connection": "wait_for_connection:WaitForConnection",
    "yum": "managers:Dnf",
}
