package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** A job that cannot fit the limits on descriptors and threads is refused, and the limit is named. */
public class LimitsIT {
    @Test
    public void tooFewDescriptors() {
        Jobs.Result result = Script.run("ulimit -n 100; \"$MCA\" run -n 64 -- true");
        assertThat(result.expect(1).err())
                .matches("mca: -n 64 needs at least \\d+ file descriptors in mca, but ulimit -n is 100. Raise .*\n");
    }

    /** The first job is refused beforehand. The second passes that check, and runs out while it starts its PEs. */
    @Test(groups = "system")
    public void tooFewThreadsForTheUser() {
        Jobs.Result result = Script.run("""
                [ $(id -u) = 0 ] || exit 77
                chmod a+rx .; cp -r "${MCA%/bin/mca}" jmca; rm -rf jmca/cache; ulimit -u 60
                for n in 31 30; do
                    setpriv --reuid=64321 --regid=64321 --clear-groups jmca/bin/mca run -n $n -- sleep 100; echo $?
                done
                grep -ls '^Uid:.64321' /proc/[0-9]*/status | xargs -r grep -Ls '^State:.Z'
                """);
        if (result.status() == 77) {
            throw new SkipException("needs root, to run as a user who has no other processes");
        }
        assertThat(result.out()).isEqualTo("1\n1\n");
        assertThat(result.err())
                .startsWith("mca: -n 31 needs at least 62 threads, but ulimit -u is 60.")
                .contains("mca: cannot start another thread or process. Raise ulimit -u, which is 60")
                .doesNotContain("\tat ");
    }

    @Test(groups = "system")
    public void tooFewThreadsInTheCgroup() {
        Jobs.Result result = Script.run("""
                own=$(sed -n 's/^[0-9]*:pids:/pids/p; s/^0:://p' /proc/self/cgroup | head -1)
                group=/sys/fs/cgroup/$own/jmca-test-$$
                mkdir "$group" && echo 100 >"$group/pids.max" || { rmdir "$group"; exit 77; }
                limited() { sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" "$@"; echo $?; }
                limited "$MCA" run -n 16 -cp "$CLASSES" $PROGRAM size pe
                until rmdir "$group" 2>&-; do sleep 0.1; done
                """);
        if (result.status() == 77) {
            throw new SkipException("cannot make a cgroup that limits processes: " + result.err());
        }
        assertThat(result.out()).isEqualTo("1\n");
        assertThat(result.err())
                .startsWith("mca: -n 16 needs at least 256 threads, but the cgroup's pids.max")
                .hasLineCount(1);
    }
}
