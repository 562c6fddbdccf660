# Sourced by the scripts beside it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What building and running need, by their names in Debian 12.
build_packages=(gcc libc6-dev make cmake pkg-config python3-glad libcglm-dev libcjson-dev libegl-dev
    libegl-mesa0 libgl1-mesa-dri libglfw3-dev libglx-mesa0 libpng-dev libstb-dev libwebp-dev
    libxxhash-dev libzip-dev libdeflate-dev libmodpbase64-dev libzstd-dev zlib1g-dev
    libcurl4-openssl-dev ca-certificates fonts-dejavu-core)

# And the tests, which drive the viewer on a desktop of their own and fetch from their own nginx.
# shellcheck disable=SC2034
test_packages=(libcmocka-dev libx11-dev nginx openbox openssl xdotool xvfb)

# install_missing PACKAGE...
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on in the hope that these are there: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
    # Debian starts a web server with the package. The tests start their own, and want no other.
    if [[ " ${missing[*]} " == *" nginx "* ]]; then
        "${as_root[@]}" /usr/sbin/invoke-rc.d nginx stop >&2 || true
        "${as_root[@]}" /usr/sbin/update-rc.d nginx disable >&2
    fi
}

# build FOLDER [CMAKE_OPTION...] installs what a build needs, and builds in $root/FOLDER.
build() {
    install_missing "${build_packages[@]}"
    echo "Building in $root/$1" >&2
    cmake -S "$root" -B "$root/$1" "${@:2}" >/dev/null
    cmake --build "$root/$1" --parallel "$(nproc)" | sed -E '/^\[[ 0-9%/]+\] /d' >&2
}
