#!/bin/sh
# Usage: shopctl.sh HOST COMMAND [ARGUMENT...]
# Plays the demo's software. It does little but print and wait, and each host has its own pace.
host=$1 command=$2
shift 2
number=${host##*-0}
pace=$((12 + number * 7 % 5 * 4))

say() {
    echo "$*"
    [ -n "$CALLBOARD_DEMO_FAST" ] || sleep "0.$pace"
}

case $command in
disk)
    say "$((20 + number * 13 % 40)) GB free on /srv"
    ;;
install)
    if [ "$1" = ca-certificates ] || [ $((number % 3)) = 0 ]; then
        say "$1 is already the newest version."
    else
        say "Get:1 https://deb.example.org stable/main $1"
        say "Unpacking $1 ..."
        say "Setting up $1 ..."
    fi
    ;;
download)
    say "GET https://$1/shop-$2.tar.gz"
    case $1 in old.*)
        echo "error: $1 answered 410 Gone" >&2
        exit 22
        ;;
    esac
    for percent in 14 31 47 66 83 100; do
        say "shop-$2.tar.gz  $percent% of 48 MB"
    done
    say "sha256 9f2c41d7 verified"
    ;;
build)
    for asset in "app.js 412" "checkout.js 96" "search.js 58" "theme.css 71" "icons.svg 33" "fonts.woff2 118"; do
        say "bundled ${asset% *} (${asset#* } kB)"
    done
    say "built 6 assets"
    ;;
check)
    say "reading shop.toml"
    compression=$(sed -n 's/^compression = "\(.*\)"/\1/p' "$1")
    case $compression in
    gzip | zstd) say "configuration is valid" ;;
    *)
        echo "shop.toml:8: unknown compression \"$compression\" (expected gzip or zstd)" >&2
        exit 1
        ;;
    esac
    ;;
meddle)
    printf '%s\n' 'debug = true  # for tonight' "$(cat "$1")" >"$1"
    ;;
migrate)
    for step in 0041_add_gift_cards 0042_index_orders 0043_backfill_totals 0044_split_addresses 0045_drop_old_carts; do
        say "Applying $step ... OK"
    done
    say "5 migrations applied"
    ;;
restart)
    say "draining connections"
    say "stopping shop"
    say "starting shop"
    say "listening on 0.0.0.0:8080"
    ;;
health)
    if [ "$host" = web-05 ] && [ ! -e "$1/warm" ]; then
        : >"$1/warm"
        say "503 warming the cache"
        exit 1
    fi
    say "200 OK in $((pace + 9)) ms"
    ;;
esac
