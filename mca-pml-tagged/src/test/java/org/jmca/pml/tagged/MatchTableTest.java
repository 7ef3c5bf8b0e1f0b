package org.jmca.pml.tagged;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.testng.annotations.Test;

@Test
public class MatchTableTest {
    private static final class Item {
        final MatchTable.Link<Item> link = new MatchTable.Link<>(this);
        final long context;
        final int source;
        final int tag;

        Item(SplittableRandom random) {
            context = (long) random.nextInt(3) << 32;
            source = random.nextInt(-1, 4);
            tag = random.nextInt(-1, 20);
        }

        boolean isFiledLike(Item other) {
            return context == other.context && source == other.source && tag == other.tag;
        }
    }

    public void agreesWithAListAsItGrowsAndShrinks() {
        SplittableRandom random = new SplittableRandom(1);
        MatchTable<Item> table = new MatchTable<>();
        List<Item> model = new ArrayList<>();
        for (int step = 0; step < 10_000; step++) {
            Item item = new Item(random);
            assertThat(table.first(item.context, item.source, item.tag))
                    .isSameAs(
                            model.stream().filter(item::isFiledLike).findFirst().orElse(null));
            if (model.isEmpty() || random.nextInt(10) < (step / 1000 % 2 == 0 ? 8 : 2)) {
                table.add(item.link, item.context, item.source, item.tag);
                model.add(item);
            } else {
                table.remove(model.remove(random.nextInt(model.size())).link);
            }
            if (step % 1000 == 0) {
                assertThat(table.all(0))
                        .hasSameElementsAs(
                                model.stream().filter(i -> i.context == 0).toList());
            }
        }
    }
}
