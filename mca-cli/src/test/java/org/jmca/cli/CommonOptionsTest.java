package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.testng.annotations.Test;
import picocli.CommandLine;

public class CommonOptionsTest {
    /** These are the words that Open MPI 5.0's mpirun passes on when it is given {@code --mca} each time. */
    @Test
    public void parametersSurviveOpenMpisRewriting() {
        String words = "--pmixmca pmi pmix --mca btl tcp --pmixmca pmi_pmix_library /lib/x.so --prtemca plm_x 1";
        CommonOptions options = CommandLine.populateCommand(new CommonOptions(), words.split(" ", -1));
        assertThat(options.settings().properties())
                .containsEntry("mca.pmi", "pmix")
                .containsEntry("mca.btl", "tcp")
                .containsEntry("mca.pmi_pmix_library", "/lib/x.so")
                .containsEntry("mca.plm_x", "1");
    }
}
