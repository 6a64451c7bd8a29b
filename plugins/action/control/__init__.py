"""Actions that run on the controller alone."""

PLUGINS = {
    "add_host": "inventory:AddHostAction",
    "assert": "messages:Assert",
    "debug": "messages:Debug",
    "fail": "messages:Fail",
    "group_by": "inventory:GroupBy",
    "include_vars": "include_vars:IncludeVars",
    "set_fact": "variables:SetFact",
    "set_stats": "variables:SetStatsAction",
    "validate_argument_spec": "validate:ValidateArgumentSpec",
}
