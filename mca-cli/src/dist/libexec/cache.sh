# Sourced by start.sh, with home and jdk set. Keeps the JVM's ahead-of-time caches of loaded and linked classes: one for
# the command and one for its PEs. Without them, as in a folder that the user cannot write to, jobs only start slower.

cache=$home/cache$jdk

# The time of the last change of status also shows a jar that was replaced by an older one.
cache_is_fresh() {
    [ -r "$cache/made-for" ] && read -r cache_home <"$cache/made-for" && [ "$cache_home" = "$home" ] &&
        [ -z "$(find "$home/lib" "$jdk/lib/modules" -cnewer "$cache/made-for" -print -quit)" ]
}

# While one process makes the caches, others go without.
# Where sh is bash, it would go on after Ctrl-C, since a JVM handles that signal and exits as if by choice.
make_cache() {
    trap 'exit 130' INT
    (mkdir -p "$cache" && exec 9>"$cache/lock" && flock -n 9 && { cache_is_fresh || train; }) </dev/null >/dev/null 2>&1
}

# Profiles of a toy job must not steer a real one's compiler, and machine code must not reach another kind of processor.
train() {
    trap 'exit 130' INT
    rm -f "$cache"/made-for* "$cache"/*.aot*
    echo "$home" >"$cache/made-for.new"
    record="--enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -XX:-UsePerfData"
    record="$record -XX:+UnlockDiagnosticVMOptions -XX:-AOTRecordTraining -XX:-AOTAdapterCaching"
    command_with -XX:AOTCacheOutput="$cache/command.aot" org.jmca.cli.Main run -n 1 "$home/examples/Hello.java"
    command_with org.jmca.cli.Main run -n 2 -- \
        sh -c 'java=$0 output=$1; shift; [ "$JMCA_PE" = 0 ] && exec "$java" "$output" "$@"; exec "$java" "$@"' \
        "$jdk/bin/java" -XX:AOTCacheOutput="$cache/pe.aot" --add-modules=jdk.jfr $record \
        --add-opens=java.base/java.util.concurrent=ALL-UNNAMED -cp "$home/lib/*" org.jmca.cli.Warmup
    # Also after a failure, which would otherwise be repeated by every job.
    mv "$cache/made-for.new" "$cache/made-for"
}

command_with() {
    timeout --foreground 300 env -i PATH="$PATH" LANG=C.UTF-8 \
        JMCA_ENVIRONMENT_0="$(printf 'PATH=%s\0LANG=C.UTF-8\0' "$PATH" | base64 -w 0)" \
        "$jdk/bin/java" $record -XX:TieredStopAtLevel=1 \
        -Dpicocli.disable.closures=true -Djmca.home="$home" -cp "$home/lib/*:$home/lib/cli/*" "$@" 9>&-
}
