package org.jmca.pmi.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selector;
import org.jmca.spi.pmi.Launcher;
import org.testng.annotations.Test;

/** Start-up where a PMIx launcher seems to be. No test loads a real libpmix, so none looks for a server. */
@Test(timeOut = 60_000)
public class ParametersTest {
    private static final String MISSING = "/no/libpmix.so";

    public void theLibraryThatIsNamedIsTheOneThatIsLoaded() {
        assertThatThrownBy(() -> chosen("", MISSING))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("Unable to load library '" + MISSING + "'", "pmi_pmix_library");
    }

    public void aLibraryThatIsNoLibpmixIsAnErrorAndNotAJobOfOne() {
        assertThatThrownBy(() -> chosen("", "libc.so.6"))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("libc.so.6", "PMIx_Init", "pmi_pmix_library");
    }

    public void theSelectionPassesOverTheLauncherThatWouldWin() {
        assertThatThrownBy(() -> chosen("", MISSING)).hasMessageContaining("the launcher offers PMIx");
        assertThat(chosen("singleton", MISSING)).isEqualTo("singleton");
        assertThat(chosen("^pmix", MISSING)).isEqualTo("singleton");
    }

    private static String chosen(String selection, String library) {
        var environment = Map.of("PMIX_NAMESPACE", "job");
        var properties = Map.of("mca.pmi", selection, "mca.pmi_pmix_library", library);
        try (Selector selector =
                Selector.create(environment, properties, null, List.of(), List.of(Launcher.FRAMEWORK))) {
            selector.open(Launcher.FRAMEWORK, Map.of());
            assertThat(selector.problems()).isEmpty();
            return selector.init(Launcher.FRAMEWORK, Map.of()).getFirst().name();
        } finally {
            System.clearProperty(PmixComponent.JOINED_PROPERTY);
        }
    }
}
