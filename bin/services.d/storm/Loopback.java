import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * A Java agent that keeps a JVM's listeners on loopback.
 *
 * <p>Nimbus, the supervisor and the workers bind by port alone, which means every interface, and Nimbus runs any jar
 * that it is sent. Storm's log-ins would leave those ports open, and a worker decodes some messages before it checks
 * who sent them. So this replaces the address that the JDK uses when none is named. If that fails, the JVM does not start.
 */
public final class Loopback {
    private Loopback() {}

    public static void premain(String options) throws ReflectiveOperationException {
        Object stack = open(InetAddress.class, "impl").get(null);
        open(stack.getClass(), "anyLocalAddress").set(stack, InetAddress.getLoopbackAddress());
        if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
            throw new IllegalStateException("this JDK would still listen on every interface");
        }
    }

    private static Field open(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
