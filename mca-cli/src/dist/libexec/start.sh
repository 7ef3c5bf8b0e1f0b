# Sourced by the mca scripts, with home set. Becomes the command's JVM.

# PEs get the environment that this shell was given, not what is left of it: a shell drops names such as those of
# bash's exported functions, and overwrites others. It goes in pieces, since one variable holds 128 KiB at most.
pieces=$(base64 -w 100000 /proc/$$/environ) || {
    echo "mca: cannot read its own environment, which needs /proc and the base64 command." >&2
    exit 1
}
count=0
export JMCA_ENVIRONMENT_0=
for piece in $pieces; do
    export "JMCA_ENVIRONMENT_$count=$piece"
    count=$((count + 1))
done
unset pieces piece

# These are meant for the PEs. Here a debugger's port, an agent or a heap size would go to the wrong JVM.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
# The JVM keeps SIGUSR2 for itself unless it is given another signal, and some batch systems warn with that one.
export _JAVA_SR_SIGNUM=60

. "$home/libexec/find-jdk.sh"
. "$home/libexec/cache.sh"

subcommand=${1:-}
set -- -Djmca.home="$home" -cp "$home/lib/*:$home/lib/cli/*" org.jmca.cli.Main "$@"
# QuitSignal needs descriptor 3, which the JVM would otherwise take for a file of its own.
case $subcommand in run | stack | bench)
    [ -e /proc/$$/fd/3 ] || exec 3</dev/null
    set -- -Djmca.descriptor3=reserved "$@"
    ;;
esac
# Only "run" stops to make the caches: the other commands may be a thousand tasks of a cluster's launcher.
if cache_is_fresh || { [ "$subcommand" = run ] && make_cache; }; then
    set -- -XX:AOTCache="$cache/command.aot" -Djmca.cache="$cache/pe.aot" "$@"
fi
# The sizes keep this JVM small beside the PEs, and let it start under a low "ulimit -v".
exec "$jdk/bin/java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
    -Xms32m -XX:CompressedClassSpaceSize=128m \
    -Dpicocli.disable.closures=true '-Dpicocli.converters.excludes=java.sql.*,java.time.*' \
    -Xlog:disable '-Xlog:all=warning,aot*=off,cds*=off:stderr' "$@"
