# Sourced by the scripts beside it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What building and running need, by their names in Debian 12.
build_packages=(gcc libc6-dev make cmake pkg-config python3-glad libcglm-dev libcjson-dev libegl-dev
    libegl-mesa0 libgl1-mesa-dri libglfw3-dev libglx-mesa0 libpng-dev libstb-dev libwebp-dev
    libxxhash-dev libzip-dev libdeflate-dev libmodpbase64-dev libzstd-dev zlib1g-dev
    libcurl4-openssl-dev ca-certificates fonts-dejavu-core libjs-chart.js)

# And the tests, which drive the viewer on a desktop of their own and fetch from their own nginx.
# shellcheck disable=SC2034
test_packages=(chromium g++ libcmocka-dev libx11-dev libpcre2-8-0 openbox openssl parallel
    python3-jsonschema xdotool xvfb)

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
}

# install_modules FOLDER PACKAGE@VERSION... installs from npm in $root/FOLDER.
install_modules() {
    command -v npm >/dev/null || install_missing nodejs npm
    npm install --prefix "$root/$1" --silent --no-audit --no-fund --ignore-scripts "${@:2}" >&2
}

# Puts an nginx on the PATH. Installing the package would start a web server for the whole machine,
# so it is only unpacked, in the build folder.
provide_nginx() {
    local folder=$root/build/nginx
    export PATH=$PATH:/usr/sbin:$folder/usr/sbin
    if command -v nginx >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    echo "Unpacking nginx in $folder" >&2
    mkdir -p "$folder/lists/partial"
    local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o Dir::Cache::pkgcache=
        -o Dir::Cache::srcpkgcache= -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update >&2
    (cd "$folder" && "${apt[@]}" download nginx >&2 && dpkg-deb -x nginx_*.deb . && rm -r lists nginx_*.deb)
}

# build FOLDER [CMAKE_OPTION...] installs what a build needs, and builds in $root/FOLDER.
build() {
    install_missing "${build_packages[@]}"
    echo "Building in $root/$1" >&2
    cmake -S "$root" -B "$root/$1" "${@:2}" >/dev/null
    cmake --build "$root/$1" --parallel "$(nproc)" | sed -E '/^\[[ 0-9%/]+\] /d' >&2
}
