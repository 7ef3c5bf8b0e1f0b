package org.jmca.core.wireup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;
import org.testng.annotations.Test;

public class BlobTest {
    @Test
    public void anyTextOfAnySizeSurvivesTheLaunchersAlphabetAndLimit() {
        Store store = new Store();
        byte[] noise = new byte[20_000];
        new Random(5).nextBytes(noise);
        Map<String, String> table = Map.of("a=b c", "größe\n;", "", "");

        new Blob.Writer().bytes(noise).table(table).put(store, "key");

        assertThat(store.values.values()).allMatch(value -> value.matches("[\\w-]{1,1000}"));
        Blob.Reader reader = new Blob.Reader(store, 0, "key");
        assertThat(reader.bytes()).isEqualTo(noise);
        assertThat(reader.table()).isEqualTo(table);
    }

    @Test
    public void damageIsReportedAsSuch() {
        Random random = new Random(6);
        Store store = new Store();
        new Blob.Writer().text("the quick brown fox jumps over the lazy dog").put(store, "key");
        String whole = store.values.get("key-0");
        for (int round = 0; round < 300; round++) {
            int at = random.nextInt(whole.length() - 2);
            store.values.put("key-0", whole.substring(0, at) + (round % 2 == 0 ? "" : whole.substring(at + 1)));

            assertThatThrownBy(() -> new Blob.Reader(store, 0, "key"))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("damaged");
        }
    }

    private static final class Store implements Launcher {
        final Map<String, String> values = new HashMap<>();

        @Override
        public int myPe() {
            return 0;
        }

        @Override
        public int nPes() {
            return 1;
        }

        @Override
        public void put(String key, String value) {
            values.put(key, value);
        }

        @Override
        public void fence() {}

        @Override
        public String get(int pe, String key) {
            return values.get(key);
        }

        @Override
        public void abort(int status) {
            throw new AssertionError("aborted with " + status);
        }
    }
}
