package org.jmca.core.team;

import java.util.Locale;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;

/** The collective calls, and how one is packed into the two words that members compare, and read back for a message. */
public enum CallKind {
    INIT("init()"),
    CLOSE("close()"),
    SYNC("sync() or barrier()"),
    ALLOCATE("allocate(%n %t)"),
    ALLOCATE_LOCK("allocateLock()"),
    FREE("free() of allocation number %n"),
    ALL_REDUCE_ONE("allReduce(one of %t, %o)"),
    ALL_REDUCE("allReduce(%n %t, %o)"),
    REDUCE("reduce(%n %t, %o, root %r)"),
    REDUCE_SCATTER("reduceScatter(%n %t each, %o)"),
    MIN_AT("minAt()"),
    MAX_AT("maxAt()"),
    SCAN("scan(%n %t, %o)"),
    EXCLUSIVE_SCAN("exclusiveScan(%n %t, %o)"),
    BROADCAST("broadcast(%n %t, root %r)"),
    GATHER("gather(%n %t each, root %r)"),
    SCATTER("scatter(%n %t each, root %r)"),
    ALL_GATHER("allGather(%n %t each)"),
    CONCAT("concat(%t)"),
    ALL_TO_ALL("allToAll(%n %t each)"),
    ALL_TO_ALL_UNEVEN("allToAll(%t, counts)"),
    CONCAT_NEW("concat(%t) into a new array"),
    CONCAT_AT_ROOT("concat(%t, root %r)"),
    ALL_TO_ALL_NEW("allToAll(%t, counts) into a new array"),
    SCATTER_BLOCKS("scatterBlocks(%t, root %r)"),
    BROADCAST_OBJECT("broadcast(an object, root %r)"),
    SCATTER_OBJECTS("scatter(objects, root %r)"),
    GATHER_OBJECTS("gather(objects, root %r)"),
    ALL_GATHER_OBJECTS("allGather(objects)"),
    ALL_TO_ALL_OBJECTS("allToAll(objects)"),
    ALL_REDUCE_OBJECTS("allReduce(objects)"),
    LONG_MAILBOX("longMailbox(width %n)"),
    MAILBOX("mailbox()"),
    FINISH("finish() of mailbox %n"),
    SPLIT("split()"),
    ALONG("along(axis %r, whose %h ranks lie %l apart)"),
    STRIDED("strided(start %r, stride %h, size %l)"),
    /** What a member passes in place of a call whose result it cannot allocate. */
    NO_ROOM("a result of %n %t");

    // A signature, from its low end: root (32 bits), operator (4), type (4), kind (8), sequence number (16).
    static final int SEQUENCE_SHIFT = 48;
    private static final int OPERATOR_SHIFT = 32;
    private static final int TYPE_SHIFT = 36;
    private static final int KIND_SHIFT = 40;

    private final String pattern;

    CallKind(String pattern) {
        this.pattern = pattern;
    }

    public long signature() {
        return (long) ordinal() << KIND_SHIFT;
    }

    public long signature(ElementType type, int root) {
        return signature() | (long) type.ordinal() << TYPE_SHIFT | Integer.toUnsignedLong(root);
    }

    public long signature(Reduction reduction, int root) {
        return signature(reduction.type(), root) | (long) reduction.operator().ordinal() << OPERATOR_SHIFT;
    }

    static CallKind of(long signature) {
        return values()[ordinalOf(signature)];
    }

    static int ordinalOf(long signature) {
        return (int) (signature >>> KIND_SHIFT) & 0xff;
    }

    static String describe(long signature, long argument) {
        CallKind kind = of(signature);
        ElementType type = ElementType.values()[(int) (signature >>> TYPE_SHIFT) & 0xf];
        String name = type.name().toLowerCase(Locale.ROOT);
        return kind.pattern
                .replace("one of %t", "one " + name)
                .replace("%t", name + "s")
                .replace("%n", Long.toString(argument))
                .replace("%o", Operator.values()[(int) (signature >>> OPERATOR_SHIFT) & 0xf].name())
                .replace("%r", Integer.toString((int) signature))
                .replace("%h", Integer.toString((int) (argument >> Integer.SIZE)))
                .replace("%l", Integer.toString((int) argument));
    }
}
