package org.jmca.shmem;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** {@link Codec#serializable}. */
final class SerializationCodec<T extends Serializable> implements Codec<T> {
    private final Class<T> type;
    private final ClassLoader loader;

    SerializationCodec(Class<T> type) {
        this.type = type;
        this.loader =
                new EitherLoader(type.getClassLoader(), Thread.currentThread().getContextClassLoader());
    }

    @Override
    public byte[] encode(T value) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (NotSerializableException e) {
            throw new IllegalArgumentException(
                    "cannot serialize a " + value.getClass().getTypeName() + ", since it refers to a " + e.getMessage()
                            + ". Make that class Serializable, or the field transient",
                    e);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "cannot serialize a " + value.getClass().getTypeName() + ": " + e, e);
        }
        return bytes.toByteArray();
    }

    @Override
    public T decode(byte[] bytes) {
        Object value;
        try (var in = new Input(bytes, loader)) {
            value = in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "cannot deserialize a " + type.getTypeName() + " from " + bytes.length + " bytes: " + e, e);
        }
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException("expected a " + type.getTypeName() + ", but the bytes hold "
                    + (value == null ? "null" : "a " + value.getClass().getTypeName())
                    + ". Did their sender use another codec?");
        }
        return type.cast(value);
    }

    @Override
    public String toString() {
        return "Codec.serializable(" + type.getSimpleName() + ".class)";
    }

    /** Asks its parent, and then a second loader. It defines no class. */
    private static final class EitherLoader extends ClassLoader {
        private final @Nullable ClassLoader second;

        EitherLoader(@Nullable ClassLoader first, @Nullable ClassLoader second) {
            super(first);
            this.second = second;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return Class.forName(name, false, second);
        }
    }

    /** A plain stream would look for classes with this library's loader, which need not see the application's. */
    private static final class Input extends ObjectInputStream {
        private final ClassLoader loader;

        Input(byte[] bytes, ClassLoader loader) throws IOException {
            super(new ByteArrayInputStream(bytes));
            this.loader = loader;
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass description) throws ClassNotFoundException {
            Class<?> primitive = Class.forPrimitiveName(description.getName());
            return primitive != null ? primitive : Class.forName(description.getName(), false, loader);
        }

        @Override
        @SuppressWarnings("deprecation") // Serialization needs the class of a proxy, and only this method gives it.
        protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
            Class<?>[] interfaces = new Class<?>[names.length];
            ClassLoader definer = loader;
            for (int i = 0; i < names.length; i++) {
                interfaces[i] = Class.forName(names[i], false, loader);
                if (!Modifier.isPublic(interfaces[i].getModifiers())) {
                    definer = interfaces[i].getClassLoader();
                }
            }
            return Proxy.getProxyClass(definer, interfaces);
        }
    }
}
