"""The one validator of options: for native modules, actions, lookups and roles' argument specs."""
