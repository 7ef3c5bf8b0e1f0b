package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The arguments, the environment and the temporary folder that a PE gets. */
public class SurroundingsIT {
    @DataProvider
    Object[][] commands() {
        return new Object[][] {{"C", "run -n 1"}, {"C.UTF-8", "exec"}};
    }

    @DataProvider
    Object[][] otherCommands() {
        return new Object[][] {{"C.UTF-8", "run -n 1"}, {"C", "exec"}};
    }

    /** The same command runs without and with mca, and shows its own arguments and environment. */
    @Test(dataProvider = "commands")
    public void argumentsAndEnvironmentArriveByteForByte(String locale, String command) {
        Jobs.Result result = Script.run("""
                odd=$(printf 'r\\303\\251sum\\351 \\377\\n\\355\\262\\200 \\360\\220\\202\\200 $x "*')
                show() {
                    env -i LC_ALL=LOCALE PATH="$PATH" JAVA_HOME="$JAVA_HOME" "A=$odd" "$odd=1" a.b=2 home=3 IFS=4 \\
                        'BASH_FUNC_module%%=() { :; }' BIG="$(seq 20000)" JAVA_TOOL_OPTIONS=-Xnonsense \\
                        "$@" cat /proc/self/cmdline /proc/self/environ -- "$odd" "" @x -- 2>/dev/null |
                        grep -zav '^JMCA_\\(PE\\|SIZE\\|SOCKET\\|PROPERTY_0\\)='
                }
                show >expected; show "$MCA" COMMAND -- >actual
                cmp expected actual && grep -ac BASH_FUNC actual
                """.replace("LOCALE", locale).replace("COMMAND", command));
        assertThat(result).isEqualTo(new Jobs.Result(0, "1\n", ""));
    }

    @Test(groups = "system", dataProvider = "otherCommands")
    public void alsoInTheOtherLocale(String locale, String command) {
        argumentsAndEnvironmentArriveByteForByte(locale, command);
    }

    @Test(groups = "system")
    public void aScriptMayHaveAnyNameAndNoFirstLineAndGetsOnlyThreeDescriptors() {
        assertThat(Script.run("""
                name=./$(printf 'caf\\351'); echo 'ls /proc/self/fd' >"$name"; chmod +x "$name"
                LC_ALL=C "$MCA" run -n 1 -- "$name" 7</dev/null
                """)).isEqualTo(new Jobs.Result(0, "0\n1\n2\n3\n", ""));
    }

    /** A JVM says so when it takes options from one of these variables. */
    @Test
    public void jvmOptionsInTheEnvironmentAreThePesAloneAndOutrankOurs() {
        Jobs.Result result = Script.run("""
                JAVA_TOOL_OPTIONS='-Xlog:gc -Dword="two words"' JDK_JAVA_OPTIONS='"-XX:+UseG1GC"' \\
                    _JAVA_OPTIONS=-Xmx64m TMPDIR=$PWD "$MCA" run -n 1 -cp "$CLASSES" $PROGRAM jvm
                """);
        assertThat(result.expect(0).err().lines()).hasSize(3).allMatch(line -> line.contains("Picked up"));
        assertThat(result.out())
                .containsOnlyOnce("Using G1")
                .contains("heap 64\n", "word two words\n")
                .containsPattern("tmpdir /.*jmca-script");
    }

    @Test(groups = "system")
    public void infoShowsAParameterFromThoseOptions() {
        assertThat(Script.run("JAVA_TOOL_OPTIONS=-Dmca.btl_tcp_priority=77 \"$MCA\" info btl tcp")
                        .expect(0)
                        .out())
                .contains("77");
    }

    @Test
    public void tmpdirHoldsTheJobsFolderAndAMissingOneIsExplained() {
        Jobs.Result result = Script.run("""
                TMPDIR=$PWD "$MCA" run -n 1 -- ls; echo "left: $(ls)"
                TMPDIR=$PWD/missing "$MCA" run -n 1 -- true
                """);
        assertThat(result.expect(1).out()).matches("mca-\\w+\nleft: \n");
        assertThat(result.err()).contains("/missing: No such file or directory. Set TMPDIR to");
    }

    @Test(groups = "system")
    public void tmpdirMayBeLongRelativeAndOutsideTheLocale() {
        Jobs.Result result = Script.run("""
                export LC_ALL=C TMPDIR=$(printf -- '-a:b c\\n\\351%0200d' 0); mkdir -- "$TMPDIR"
                echo 'void main() { org.jmca.shmem.Shmem.run(shmem -> IO.println(shmem.nPes())); }' >Size.java
                "$MCA" run -n 2 Size.java && "$MCA" run -n 1 -- sh -c 'ls -- "$TMPDIR"' && rmdir -- "$TMPDIR"
                """);
        assertThat(result.expect(0).out()).matches("2\n2\nmca-\\w+\n");
    }

    @Test(groups = "system")
    public void aFullTmpdirGetsTheRemedy() {
        Jobs.Result result = Script.run("""
                mkdir full; unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=4k none full &&
                    echo x >full/x && TMPDIR=$PWD/full "$MCA" run -n 2 "$ROOT/examples/Hello.java"'
                """);
        assertThat(result.expect(1).err())
                .contains("/full: ", "No space left on device. Set TMPDIR to")
                .hasLineCount(1);
    }
}
