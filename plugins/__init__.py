"""The plugins that ship with callboard, and the bridge to the user's Ansible ones. Private."""
