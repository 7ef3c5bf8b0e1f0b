module com.example.tickets {
    requires org.jmca.all;
}
