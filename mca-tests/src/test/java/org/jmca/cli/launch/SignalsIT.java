package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** Signals to {@code mca}. The PEs send them themselves once they are ready, so that no test has to wait. */
public class SignalsIT {
    @Test
    public void aBatchSystemsWarningsReachAProgramBelowAWrapperScript() {
        Jobs.Result result = Script.run("""
                cat >program <<'END'
                for signal in USR1 USR2 ALRM XCPU URG; do
                    got=; trap "got=$signal" $signal; kill -$signal $1
                    until [ "$got" ]; do sleep 0.01; done; echo $got
                done
                END
                "$MCA" run -n 1 -- sh -c 'sh program $PPID; echo wrapper'
                """);
        assertThat(result).isEqualTo(new Jobs.Result(0, "USR1\nUSR2\nALRM\nXCPU\nURG\nwrapper\n", ""));
    }

    @Test(groups = "system")
    public void aPeThatDoesNotHandleOneIsNamed() {
        Jobs.Result result = Script.run("\"$MCA\" run -n 1 -- sh -c 'kill -USR1 $PPID; exec sleep 100'");
        assertThat(result.expect(138).err()).contains("mca: PE 0 failed: it was killed by SIGUSR1");
    }

    @Test(groups = "system")
    public void aCheckpointOfSomeSecondsFitsTheDefaultGraceTime() {
        assertThat(Script.run("""
                "$MCA" run -n 1 -- sh -c 'trap "sleep 6; echo saved; exit" TERM; kill $PPID; while :; do :; done'
                """)).isEqualTo(new Jobs.Result(143, "saved\n", ""));
    }

    @Test
    public void pesThatOutlastTheGraceTimeAreKilledAndNamed() {
        Jobs.Result result = Script.run("""
                "$MCA" run -n 1 --grace 50ms -- sh -c 'trap "" TERM; kill $PPID; exec sleep 100'
                """);
        assertThat(result.expect(143).err())
                .isEqualTo("mca: killed PE 0, still running 0.05 s after SIGTERM. --grace sets that time.\n");
    }

    @Test(groups = "system")
    public void aSecondCtrlCEndsTheGraceTime() {
        Jobs.Result result = Script.run("""
                env --default-signal "$MCA" run -n 1 --grace 1h -- \\
                    sh -c 'trap "" TERM; while kill -INT $PPID; do sleep 0.5; done'
                """);
        assertThat(result.expect(130).err()).contains("killed PE 0, still running at the second Ctrl-C");
    }
}
