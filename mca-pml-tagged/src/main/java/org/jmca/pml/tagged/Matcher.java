package org.jmca.pml.tagged;

import static org.jmca.spi.pml.Messages.ANY;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The posted receives and the unexpected messages, each found in constant time however many wait. A receive is filed
 * under its own pattern, and a message under all four patterns that it fits. It is not thread-safe.
 */
final class Matcher {
    private final MatchTable<TaggedRequest> posted = new MatchTable<>();
    private final MatchTable<Incoming> unexpected = new MatchTable<>();
    private long posts;
    private int withWildcards;

    void post(TaggedRequest receive) {
        receive.postNumber = posts++;
        posted.add(receive.link, receive.context, receive.pe, receive.ownTag);
        withWildcards += receive.hasWildcard() ? 1 : 0;
    }

    void remove(TaggedRequest receive) {
        posted.remove(receive.link);
        withWildcards -= receive.hasWildcard() ? 1 : 0;
    }

    @Nullable
    TaggedRequest earliestReceive(long context, int source, int tag) {
        TaggedRequest exact = posted.first(context, source, tag);
        if (withWildcards == 0) {
            return exact;
        }
        return earlier(
                earlier(exact, posted.first(context, source, ANY)),
                earlier(posted.first(context, ANY, tag), posted.first(context, ANY, ANY)));
    }

    List<TaggedRequest> receivesOf(long context) {
        return posted.all(context);
    }

    void add(Incoming message) {
        unexpected.add(message.exactLink, message.context, message.source, message.tag());
        unexpected.add(message.anyTagLink, message.context, message.source, ANY);
        unexpected.add(message.anySourceLink, message.context, ANY, message.tag());
        unexpected.add(message.anyLink, message.context, ANY, ANY);
    }

    void remove(Incoming message) {
        unexpected.remove(message.exactLink);
        unexpected.remove(message.anyTagLink);
        unexpected.remove(message.anySourceLink);
        unexpected.remove(message.anyLink);
    }

    /** The source and the tag may be {@code ANY}. */
    @Nullable
    Incoming earliestMessage(long context, int source, int tag) {
        return unexpected.first(context, source, tag);
    }

    private static @Nullable TaggedRequest earlier(@Nullable TaggedRequest one, @Nullable TaggedRequest other) {
        return one == null || (other != null && other.postNumber < one.postNumber) ? other : one;
    }
}
