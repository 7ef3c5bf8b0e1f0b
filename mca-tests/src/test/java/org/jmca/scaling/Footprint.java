package org.jmca.scaling;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Counts the bytes of the buffers that one stack can reach: native memory and arrays of primitives. */
final class Footprint {
    private static final Map<Class<?>, Integer> WIDTHS =
            Map.of(long.class, 8, double.class, 8, int.class, 4, float.class, 4, short.class, 2, char.class, 2);

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> unvisited = new ArrayDeque<>();
    private final TreeMap<Long, Long> nativeRanges = new TreeMap<>();
    private long arrayBytes;

    /** The stack must not change meanwhile. The test kit's own objects, which lead to other PEs, are left out. */
    Footprint(Object root) {
        add(root);
        while (!unvisited.isEmpty()) {
            visit(unvisited.pop());
        }
    }

    long arrayBytes() {
        return arrayBytes;
    }

    /** Slices of one allocation count once. */
    long nativeBytes() {
        long bytes = 0;
        long covered = 0;
        for (Map.Entry<Long, Long> range : nativeRanges.entrySet()) {
            bytes += Math.max(0, range.getValue() - Math.max(covered, range.getKey()));
            covered = Math.max(covered, range.getValue());
        }
        return bytes;
    }

    private void add(Object object) {
        if (object != null && seen.add(object)) {
            unvisited.push(object);
        }
    }

    private void visit(Object object) {
        switch (object) {
            case MemorySegment memory
            when memory.isNative() ->
                nativeRanges.merge(memory.address(), memory.address() + memory.byteSize(), Math::max);
            case MemorySegment memory -> add(memory.heapBase().orElse(null));
            case ByteBuffer buffer ->
                add(MemorySegment.ofBuffer(buffer.duplicate().clear()));
            case Object[] array -> Arrays.stream(array).forEach(this::add);
            case Collection<?> collection -> collection.forEach(this::add);
            case Map<?, ?> map -> add(new Object[] {map.keySet(), map.values()});
            case Optional<?> optional -> add(optional.orElse(null));
            case AtomicReference<?> reference -> add(reference.get());
            case AtomicReferenceArray<?> array -> {
                for (int i = 0; i < array.length(); i++) {
                    add(array.get(i));
                }
            }
            default -> visitFields(object);
        }
    }

    private void visitFields(Object object) {
        Class<?> type = object.getClass();
        if (type.isArray()) {
            arrayBytes += (long) Array.getLength(object) * WIDTHS.getOrDefault(type.componentType(), 1);
        }
        for (; isOfTheStack(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
                    add(read(field, object));
                }
            }
        }
    }

    private static boolean isOfTheStack(Class<?> type) {
        return type.getName().startsWith("org.jmca.") && !type.getName().startsWith("org.jmca.testkit.");
    }

    private static Object read(Field field, Object object) {
        try {
            field.setAccessible(true);
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
