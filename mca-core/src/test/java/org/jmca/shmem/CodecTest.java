package org.jmca.shmem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Test;

public class CodecTest {
    record Point(int x, Class<?> unit) implements Serializable {}

    record Holder(Object held) implements Serializable {}

    interface Named extends Serializable {
        String name();
    }

    record Answer(String text) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return text;
        }
    }

    @Test
    public void stringsAreUtf8AndNothingIsReplaced() {
        Codec<String> codec = Codec.strings();
        for (String text : List.of("", "plain", "\uFEFFgr\u00FC\u00DF \0 \uD83D\uDE00 \uFFFD\r\n")) {
            assertEquals(codec.encode(text), text.getBytes(UTF_8));
            assertEquals(codec.decode(text.getBytes(UTF_8)), text);
        }
        refused("half a surrogate pair", () -> codec.encode("cut \uD83D"));
        refused("2 bytes are not UTF-8", () -> codec.decode(new byte[] {'a', (byte) 0xC3}));
    }

    @Test
    public void serializationCarriesPrimitiveClassesArraysAndProxies() {
        Codec<Point[]> points = Codec.serializable(Point[].class);
        Point[] sent = {new Point(1, int.class), new Point(2, long[].class)};
        assertEquals(points.decode(points.encode(sent)), sent);

        Codec<Named> names = Codec.serializable(Named.class);
        Named proxy = (Named)
                Proxy.newProxyInstance(Named.class.getClassLoader(), new Class<?>[] {Named.class}, new Answer("a"));
        assertEquals(names.decode(names.encode(proxy)).name(), "a");
    }

    @Test
    public void serializationSaysWhatItCannotDo() {
        Codec<Holder> codec = Codec.serializable(Holder.class);
        byte[] whole = codec.encode(new Holder("x"));

        refused("refers to a java.lang.Object", () -> codec.encode(new Holder(new Object())));
        refused("EOFException", () -> codec.decode(Arrays.copyOf(whole, 3)));
        refused(
                "the bytes hold a java.lang.String",
                () -> codec.decode(Codec.serializable(String.class).encode("x")));
    }

    @Test
    public void classesComeFromTheLoaderOfTheTypeAndThenFromTheContext() throws IOException {
        Class<? extends Serializable> isolated = new Isolated().define(Holder.class);
        assertNotSame(isolated, Holder.class);
        byte[] holder = Codec.serializable(Holder.class).encode(new Holder("x"));
        assertSame(Codec.serializable(isolated).decode(holder).getClass(), isolated);

        byte[] list = Codec.serializable(ArrayList.class).encode(new ArrayList<>(List.of(new Holder("x"))));
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(isolated.getClassLoader());
        try {
            assertSame(
                    Codec.serializable(ArrayList.class).decode(list).getFirst().getClass(), isolated);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** The filter is the JVM's for good, so it rejects only a class that nothing else uses. */
    @Test
    public void theSerialFilterOfTheJvmApplies() {
        record Forbidden() implements Serializable {}
        Codec<Holder> codec = Codec.serializable(Holder.class);
        byte[] bytes = codec.encode(new Holder(new Forbidden()));
        assertEquals(codec.decode(bytes), new Holder(new Forbidden()));

        ObjectInputFilter.Config.setSerialFilter(
                ObjectInputFilter.Config.createFilter("!" + Forbidden.class.getName()));

        refused("REJECTED", () -> codec.decode(bytes));
    }

    private static void refused(String reason, ThrowingRunnable call) {
        String message = expectThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(reason), message);
    }

    /** Holds its own copy of a class, as the loader of a notebook or of a source file does. */
    private static final class Isolated extends ClassLoader {
        Isolated() {
            super(null);
        }

        Class<? extends Serializable> define(Class<?> original) throws IOException {
            try (InputStream in =
                    original.getResourceAsStream("/" + original.getName().replace('.', '/') + ".class")) {
                byte[] code = in.readAllBytes();
                return defineClass(original.getName(), code, 0, code.length).asSubclass(Serializable.class);
            }
        }
    }
}
