#!/bin/sh
# Turns a fresh set of namespaces into a throw-away machine, then stays until its stdin closes.
# Writes to /etc, /home, /var and /run are discarded, and the only network is a private loopback.
set -eu
scratch=$1
ip link set lo up
mount -t tmpfs machine "$scratch"
for directory in /etc /var; do
    mkdir -p "$scratch$directory/upper" "$scratch$directory/work"
    mount -t overlay machine -o "lowerdir=$directory,upperdir=$scratch$directory/upper,workdir=$scratch$directory/work" "$directory"
done
# A checkout under /home must stay in view, so the users' homes are elsewhere.
mkdir -p /var/machine/home
mount -t tmpfs -o mode=755 machine /run
mkdir /run/sshd
rm -f /etc/hosts /etc/sudoers.d/* /etc/ssh/ssh_config.d/*
echo "127.0.0.1 localhost $(hostname)" >/etc/hosts
echo ready
exec >/dev/null
read -r _ || true
# Whatever still lives in this machine's network is its own, and ends with it.
network=$(readlink /proc/$$/ns/net)
for pid in $(find /proc/[0-9]*/ns/net -maxdepth 0 -lname "$(echo "$network" | tr '[]' '??')" 2>/dev/null | cut -d/ -f3); do
    [ "$pid" = $$ ] || kill -KILL "$pid" 2>/dev/null || true
done
