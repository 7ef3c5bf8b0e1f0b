package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** Looking into a job that runs: SIGQUIT's report, and a debugger on one PE. */
public class DebugIT {
    private static final String PRELUDE = "program=" + DebugProgram.class.getName() + "\n" + """
            await() { until [ "$(grep -cs "$1" "$2")" -ge "${3:-1}" ] 2>/dev/null; do sleep 0.02; done; }
            """;

    @Test
    public void sigquitShowsWhatEachPeWaitsForAndTheJobGoesOn() {
        Jobs.Result result = Script.run(PRELUDE + """
                "$MCA" run -n 3 --fake-hosts 2 '-J-Dword=pe{pe}' -cp "$CLASSES" $program stuck go >out 2>err &
                await ready out 3
                # A PE that is ready may not be in its wait yet.
                until grep -q 'PE 1 has not' err && grep -q 'PEs 0-1 have not' err && ((asked >= 2)); do
                    kill -QUIT $!; await 'it goes on' err $((++asked))
                done
                touch go; wait $!; status=$?
                cat out; cat err >&2; exit $status
                """).expect(0);
        assertThat(result.out().lines())
                .containsExactlyInAnyOrder(
                        "own handler got java.lang.IllegalStateException: no input",
                        "ready",
                        "ready",
                        "ready",
                        "done",
                        "done",
                        "done");
        String died =
                "    thread \"worker\" died of java.lang.IllegalStateException: no input, at \\S+DebugProgram.fail";
        assertThat(result.err())
                .containsOnlyOnce("Exception in thread \"worker\" java.lang.IllegalStateException: no input")
                .containsPattern("PE 0:\n    in Team.allReduce, waiting for .*DebugProgram.java:\\d+\\)\nPE 1:")
                .containsPattern("PE 1:\n    running outside JMCA, at .*\n" + died)
                .containsPattern("PE 2:\n    in Shmem.barrier, .*\n" + died)
                .containsPattern("\nPE 1 has not arrived at allReduce.* on the team of PEs 0, 1\n")
                .contains("\nPEs 0-1 have not arrived at sync() or barrier() on the world\n")
                .doesNotContain("Full thread dump");
    }

    /** A terminal sends the signal to the whole process group, which setsid keeps apart from the tests' here. */
    @Test(groups = "system")
    public void ctrlBackslashSparesWrapperScripts() {
        Jobs.Result result = Script.run(PRELUDE + """
                setsid env --default-signal "$MCA" run -n 3 -- \\
                    sh -c '"$MCA" exec "-J-Dword=pe{pe}" -cp "$CLASSES" '$program' stuck go; echo wrapper' >out 2>err &
                await ready out 3
                kill -QUIT -$!; await 'it goes on' err
                touch go; wait $!; status=$?
                cat out; cat err >&2; exit $status
                """).expect(0);
        assertThat(result.out()).containsOnlyOnce("own handler").doesNotContain("Full thread dump");
        assertThat(result.out().lines().filter("wrapper"::equals)).hasSize(3);
        assertThat(result.err()).contains("PE 1:\n    running outside JMCA");
    }

    @Test(groups = "system")
    public void jdbStopsAtABreakpointInOnePeWhileTheOthersWait() {
        Jobs.Result result = Script.run(PRELUDE + """
                "$MCA" run -n 3 --fake-hosts 2 --mca btl_tcp_link_timeout 3s --debug 1:0 -cp "$CLASSES" $program sum \\
                    >out 2>err &
                job=$!
                await 'jdb -attach' err
                address=$(sed -n 's/.*jdb -attach //p' err)
                until grep -qs "0100007F:$(printf %04X ${address#*:}) 0*:0000 0A" /proc/net/tcp{,6}; do sleep 0.02; done
                kill -QUIT $job; await 'it goes on' err
                {
                    # jdb names an event before it has a current thread, and refuses commands until it shows the place.
                    await 'No frames' session; echo "stop in $program.sum"; echo cont
                    await 'line=' session; echo 'print share'
                    # The report waits 2 s for the stopped PE, so this outlasts the link's timeout.
                    for report in 2 3; do kill -QUIT $job; await 'it goes on' err $report; done
                    echo 'set share = 1000'; await '= 1000' session; echo cont; await 'application exited' session
                } | "${JAVA%java}jdb" -attach $address >session
                wait $job; status=$?
                cat session out; cat err >&2; exit $status
                """).expect(0);
        assertThat(result.out()).contains("Breakpoint hit", "share = 101").endsWith("sum 1202\n".repeat(3));
        assertThat(result.err())
                .startsWith("mca: PE 1 waits for a debugger. Attach your IDE to 127.0.0.1:")
                .contains("PE 1:\n    not yet in Shmem.init or Shmem.run: it may be waiting for its debugger")
                .contains("PE 1:\n    no answer: the process is stopped, at a breakpoint")
                .contains("PE 1 did not answer, and may not have arrived at allReduce");
    }
}
