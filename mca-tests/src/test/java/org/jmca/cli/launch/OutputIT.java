package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** Output that cannot be written, and output that has no end of line. */
public class OutputIT {
    @Test
    public void aFullDeviceIsAnError() {
        Jobs.Result result = Script.run("\"$MCA\" run -n 2 -- echo result >/dev/full");
        assertThat(result.expect(1).err()).containsOnlyOnce("mca: cannot write to standard output: No space left");
    }

    @Test(groups = "system")
    public void soIsAnyOtherStreamOrCommandThatCannotBeWritten() {
        Jobs.Result result = Script.run("""
                "$MCA" run -n 1 -- sh -c 'echo warning >&2' 2>/dev/full; echo "errors: $?"
                "$MCA" run -n 1 -- echo result >&-; echo "closed: $?"
                "$MCA" info >/dev/full; echo "info: $?"
                "$MCA" completion >/dev/full; echo "completion: $?"
                """);
        assertThat(result.out().lines()).containsExactly("errors: 1", "closed: 1", "info: 1", "completion: 1");
    }

    /** Like a JVM, these PEs neither die of SIGPIPE nor heed the error. */
    @Test
    public void aClosedPipeEndsTheJobQuietly() {
        assertThat(Script.run("""
                "$MCA" run -n 2 -- sh -c 'trap "" PIPE; while :; do echo y 2>&-; sleep 0.01; done' | head -1
                echo "${PIPESTATUS[0]}"
                """)).isEqualTo(new Jobs.Result(0, "y\n141\n", ""));
    }

    /** The answer is given only once the prompt has been read. */
    @Test
    public void aPromptShowsWhileThePeWaits() {
        assertThat(Script.run("""
                mkfifo answers
                "$MCA" run -n 1 -- sh -c 'printf "name? "; read name; echo "hello $name"' <answers |
                    { exec 3>answers; head -c 6; echo you >&3; cat; }
                """)).isEqualTo(new Jobs.Result(0, "name? hello you\n", ""));
    }

    @Test(groups = "system")
    public void linesOfBothStreamsStayWholeInOneFile() {
        Jobs.Result result = Script.run("""
                "$MCA" run -n 2 -- sh -c 'if [ $JMCA_PE = 0 ]; then printf half; sleep 0.6; echo " and half"
                    else sleep 0.3; echo error >&2; fi' 2>&1
                """);
        assertThat(result.expect(0).out().lines()).contains("half and half", "error");
    }

    @Test(groups = "system")
    public void aStreamThatSomebodyMadeNonBlockingLosesNothing() {
        assertThat(Script.run("""
                { dd oflag=nonblock count=0 status=none; "$MCA" run -n 2 -- seq 200000; } | { sleep 1; wc -l; }
                """)).isEqualTo(new Jobs.Result(0, "400000\n", ""));
    }
}
