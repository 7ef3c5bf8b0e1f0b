package org.jmca.core.wireup;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/**
 * How PEs meet: each publishes its card, and PE 0 checks them all and publishes the map of the job. Only PE 0 reads
 * every card, so the launcher serves a number of look-ups that is linear in the size of the job.
 */
public final class Wireup {
    private static final int FORMAT = 1;
    private static final int SECRET_BYTES = 32;
    private static final String MAP = "jmca-map";

    private Wireup() {}

    /** What a PE tells PE 0 alone. */
    public record Claims(Map<String, String> agreement, List<String> problems, List<String> warnings) {}

    /**
     * Takes part, and returns the map.
     *
     * @param warnings on PE 0, is given the job's distinct warnings
     * @throws SetupException on every PE alike, if any has a problem or they disagree
     */
    public static Directory join(
            Launcher launcher, OwnCard card, Claims claims, Consumer<Collection<String>> warnings) {
        new Blob.Writer()
                .number(FORMAT)
                .text(card.host())
                .table(card.traits)
                .table(claims.agreement())
                .texts(claims.problems())
                .texts(claims.warnings())
                .putForFirstPe(launcher, cardKey(card.myPe()));
        new Blob.Writer().table(card.details).put(launcher, Directory.detailsKey(card.myPe()));
        launcher.fence();
        if (card.myPe() == 0) {
            publishMap(launcher, warnings);
        }
        launcher.fence();
        Blob.Reader map = new Blob.Reader(launcher, 0, MAP);
        List<String> errors = map.texts();
        if (!errors.isEmpty()) {
            throw new SetupException(String.join("\n", errors));
        }
        return new Directory(launcher, map);
    }

    private static void publishMap(Launcher launcher, Consumer<Collection<String>> warnings) {
        CardValidator validator = new CardValidator();
        Map<List<Object>, Integer> numbers = new LinkedHashMap<>();
        List<Integer> profileOfPe = new ArrayList<>();
        Blob.Writer map = new Blob.Writer();
        List<Directory.Profile> profiles = new ArrayList<>();
        for (int pe = 0; pe < launcher.nPes(); pe++) {
            Blob.Reader card = new Blob.Reader(launcher, pe, cardKey(pe));
            if (card.number() != FORMAT) {
                map.texts(List.of("PE 0 and PE " + pe + " run different versions of JMCA; use one everywhere"));
                map.put(launcher, MAP);
                return;
            }
            Directory.Profile profile = new Directory.Profile(card.text(), card.table());
            if (numbers.putIfAbsent(profile.key(), profiles.size()) == null) {
                profiles.add(profile);
            }
            profileOfPe.add(numbers.get(profile.key()));
            validator.add(pe, new Claims(card.table(), card.texts(), card.texts()));
        }
        warnings.accept(validator.warnings());
        map.texts(validator.errors());
        Directory.write(map, Machine.randomBytes(SECRET_BYTES), profiles, profileOfPe);
        map.put(launcher, MAP);
    }

    private static String cardKey(int pe) {
        return "jmca-card-" + pe;
    }
}
