// Lists the changes to exported packages that can break a program or a plugin: Breaks.java OLD_JARS NEW_JARS
// Each argument is a folder of modules. A line has the kind of change, the name, and the parameters of a method.

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.*;

/** These break only a subtype, and nobody outside can write one of a sealed type. */
static final Set<JApiCompatibilityChangeType> NEW_OBLIGATIONS = Set.of(
        JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
        JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_TO_CLASS,
        JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_SUPERCLASS,
        JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE);

final SortedSet<String> breaks = new TreeSet<>();

record Version(List<Path> jars, Set<String> exports, ClassLoader loader) {
    /** An export is written module/package, as a package that moves to another module breaks a "requires". */
    static Version in(String folder) throws IOException {
        List<Path> jars = new ArrayList<>();
        List<URL> urls = new ArrayList<>();
        Set<String> exports = new TreeSet<>();
        for (ModuleReference module : ModuleFinder.of(Path.of(folder)).findAll()) {
            URI location = module.location().orElseThrow();
            jars.add(Path.of(location));
            urls.add(location.toURL());
            String name = module.descriptor().name();
            module.descriptor().exports().stream()
                    .filter(export -> name.startsWith("org.jmca") && !export.isQualified())
                    .forEach(export -> exports.add(name + "/" + export.source()));
        }
        if (exports.isEmpty()) {
            throw new IllegalArgumentException("no module in " + folder + " exports anything");
        }
        return new Version(jars, exports, new URLClassLoader(urls.toArray(URL[]::new)));
    }

    boolean exports(String className) {
        String inPackage = "/" + className.substring(0, Math.max(0, className.lastIndexOf('.')));
        return exports.stream().anyMatch(export -> export.endsWith(inPackage));
    }

    List<JApiCmpArchive> archives() {
        return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "n.a.")).toList();
    }

    Class<?> load(JApiClass type) throws ClassNotFoundException {
        return Class.forName(type.getFullyQualifiedName(), false, loader);
    }
}

void main(String[] args) throws Exception {
    Version before = Version.in(args[0]);
    Version after = Version.in(args[1]);
    before.exports().stream()
            .filter(export -> !after.exports().contains(export))
            .forEach(export -> breaks.add("EXPORT_REMOVED " + export));

    var options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.setNoAnnotations(true);
    // Only the libraries of unexported classes are missing.
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
    for (JApiClass type : new JarArchiveComparator(options).compare(before.archives(), after.archives())) {
        if (before.exports(type.getFullyQualifiedName()) && wasVisible(type.getAccessModifier())) {
            Class<?> old = before.load(type);
            compare(type, old.isSealed());
            if (type.getNewClass().isPresent()) {
                compareCases(old, after.load(type));
            }
        }
    }
    breaks.forEach(IO::println);
}

void compare(JApiClass type, boolean sealed) {
    String name = nameOf(type.getFullyQualifiedName());
    report(type, name, sealed);
    if (type.getChangeStatus() == JApiChangeStatus.REMOVED) {
        return;
    }
    report(type.getSuperclass(), name, sealed);
    type.getInterfaces().forEach(parent -> report(parent, name, sealed));
    for (JApiField field : type.getFields()) {
        reportMember(field, name + "." + field.getName(), sealed);
    }
    for (JApiConstructor constructor : type.getConstructors()) {
        reportMember(constructor, name + parameters(constructor), sealed);
    }
    for (JApiMethod method : type.getMethods()) {
        reportMember(method, name + "." + method.getName() + parameters(method), sealed);
    }
}

<M extends JApiCompatibility & JApiHasAccessModifier> void reportMember(M member, String name, boolean sealed) {
    if (member.getAccessModifier().getOldModifier().isEmpty() || wasVisible(member.getAccessModifier())) {
        report(member, name, sealed);
    }
}

void report(JApiCompatibility element, String name, boolean sealed) {
    for (JApiCompatibilityChange change : element.getCompatibilityChanges()) {
        boolean harmless = (change.isBinaryCompatible() && change.isSourceCompatible())
                || (sealed && NEW_OBLIGATIONS.contains(change.getType()));
        if (!harmless) {
            breaks.add(change.getType() + " " + name);
        }
    }
}

/** japicmp overlooks that a new case breaks an exhaustive switch, and that sealing breaks subtypes. */
void compareCases(Class<?> old, Class<?> current) {
    if (current.isSealed() && !old.isSealed() && !old.isEnum() && !Modifier.isFinal(old.getModifiers())) {
        breaks.add("CLASS_NOW_SEALED " + nameOf(old.getName()));
    } else if (old.isEnum() || old.isSealed()) {
        Set<String> added = cases(current);
        added.removeAll(cases(old));
        added.forEach(name -> breaks.add("CASE_ADDED " + name));
    }
}

Set<String> cases(Class<?> type) {
    Stream<String> names = type.isEnum()
            ? Stream.of(type.getFields()).filter(Field::isEnumConstant).map(f -> type.getName() + "." + f.getName())
            : Stream.ofNullable(type.getPermittedSubclasses())
                    .flatMap(Stream::of)
                    .filter(subtype -> Modifier.isPublic(subtype.getModifiers()))
                    .map(Class::getName);
    return names.map(this::nameOf).collect(Collectors.toCollection(TreeSet::new));
}

boolean wasVisible(JApiModifier<AccessModifier> access) {
    return access.getOldModifier()
            .filter(old -> old == AccessModifier.PUBLIC || old == AccessModifier.PROTECTED)
            .isPresent();
}

String parameters(JApiBehavior behavior) {
    return behavior.getParameters().stream()
            .map(parameter -> nameOf(parameter.getType()))
            .collect(Collectors.joining(", ", " (", ")"));
}

/** A name as the changelog has it: without its package. */
String nameOf(String binaryName) {
    return binaryName.replaceFirst("^([a-z0-9]+\\.)+", "").replace('$', '.');
}
