"""Advice that several of the bridge's errors give."""

INSTALL_EXTRA = "Install ansible-core beside callboard with `pip install 'callboard[ansible]'`."
UPGRADE_CORE = "Upgrade it with `pip install --upgrade 'callboard[ansible]'`."
OUT_OF_SCOPE = "Windows hosts are out of scope for callboard."
