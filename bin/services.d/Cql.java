import com.datastax.driver.core.Cluster;
import com.datastax.driver.core.NettyOptions;
import com.datastax.driver.core.Row;
import com.datastax.driver.core.Session;
import com.datastax.shaded.netty.channel.EventLoopGroup;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/** Takes a port on loopback and CQL statements. Prints a line a row, with tabs between the columns. */
final class Cql {
    public static void main(String[] args) {
        NettyOptions closeAtOnce = new NettyOptions() {
            @Override
            public void onClusterClose(EventLoopGroup loops) {
                loops.shutdownGracefully(0, 0, TimeUnit.SECONDS);
            }
        };
        try (Cluster cluster = Cluster.builder().addContactPoint("127.0.0.1").withPort(Integer.parseInt(args[0]))
                .withNettyOptions(closeAtOnce).withoutMetrics().withoutJMXReporting().build()) {
            Session session = cluster.connect();
            for (int i = 1; i < args.length; i++) {
                for (Row row : session.execute(args[i])) {
                    StringJoiner line = new StringJoiner("\t");
                    for (int column = 0; column < row.getColumnDefinitions().size(); column++) {
                        line.add(String.valueOf(row.getObject(column)));
                    }
                    System.out.println(line);
                }
            }
        }
    }
}
