package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** An application's own copies of the distribution's libraries are the ones that run. */
@Test(groups = "system")
public class OwnVersionsIT {
    public void underRunAndExec() {
        Jobs.Result result = Script.run("""
                mkdir own; cp "${MCA%/bin/mca}"/lib/{config,jna-jpms,mca-core}.jar own
                cat >Where.java <<'END'
                void main() {
                    for (Class<?> type : List.of(
                            com.typesafe.config.Config.class, com.sun.jna.Native.class, org.jmca.shmem.Shmem.class)) {
                        IO.println(type.getProtectionDomain().getCodeSource().getLocation());
                    }
                }
                END
                "$MCA" run -n 1 -cp 'own/*' Where.java && "$MCA" exec -cp 'own/*' Where.java
                """);
        assertThat(result.expect(0).out().lines()).hasSize(6).allMatch(line -> line.contains("/own/"));
    }
}
