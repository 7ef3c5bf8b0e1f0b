# Sourced by the mca scripts. Sets jdk to the home of a JDK 25 or later, or exits.
# It reads each candidate's "release" file, since asking a JVM would take longer than a short job.

is_jdk() {
    [ -x "$1/bin/java" ] && [ -r "$1/release" ] || return 1
    while IFS='=' read -r jdk_key jdk_value; do
        if [ "$jdk_key" = JAVA_VERSION ]; then
            jdk_value=${jdk_value#\"}
            [ "${jdk_value%%[!0-9]*}" -ge 25 ] && jdk=$1
            return
        fi
    done <"$1/release"
    return 1
}

find_jdk() {
    is_jdk "${JAVA_HOME:-}" && return
    jdk_java=$(command -v java) && jdk_java=$(readlink -f "$jdk_java") && is_jdk "${jdk_java%/bin/java}" && return
    for jdk_home in /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* "${HOME:-}"/.sdkman/candidates/java/* \
        "${HOME:-}"/.jdks/*; do
        is_jdk "$jdk_home" && return
    done
    return 1
}

find_jdk || {
    echo "mca: found no JDK 25 or later in JAVA_HOME, on the PATH or in /usr/lib/jvm. Install one, or set JAVA_HOME to it." >&2
    exit 1
}
