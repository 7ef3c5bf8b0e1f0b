package org.jmca.pmi.pmix;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import org.jmca.component.Context;
import org.testng.annotations.Test;

public class PmixComponentTest {
    /** The component is loaded where there is no JNA, so touching it would be an error. */
    @Test
    public void withoutAServerItDeclinesBeforeItNeedsJna() throws Exception {
        URL[] jars = {locationOf(PmixComponent.class), locationOf(Context.class)};
        try (URLClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = loader.loadClass(PmixComponent.class.getName());
            Class<?> context = loader.loadClass(Context.class.getName());
            Object emptyEnvironment = Proxy.newProxyInstance(loader, new Class<?>[] {context}, (_, _, _) -> Map.of());
            Object component = type.getConstructor().newInstance();
            assertThatThrownBy(() -> type.getMethod("open", context).invoke(component, emptyEnvironment))
                    .cause()
                    .hasMessageContaining("not started by Open MPI's mpirun");
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
