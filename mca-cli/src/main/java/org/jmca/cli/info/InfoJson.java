package org.jmca.cli.info;

import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import java.util.List;
import java.util.Map;
import org.jmca.component.select.ComponentReport;
import org.jmca.component.select.FrameworkReport;
import org.jmca.component.select.ParameterReport;

/** Writes a report for programs. */
public final class InfoJson {
    private InfoJson() {}

    public static String render(List<FrameworkReport> frameworks, List<String> problems, List<String> warnings) {
        Map<String, Object> document = Map.of(
                "frameworks", frameworks.stream().map(InfoJson::framework).toList(),
                "problems", problems,
                "warnings", warnings);
        return ConfigValueFactory.fromMap(document)
                .render(ConfigRenderOptions.concise().setFormatted(true));
    }

    private static Map<String, Object> framework(FrameworkReport framework) {
        return Map.of(
                "name", framework.name(),
                "parameters", parameters(framework.parameters()),
                "components",
                        framework.components().stream().map(InfoJson::component).toList());
    }

    private static Map<String, Object> component(ComponentReport component) {
        return Map.of(
                "name", component.name(),
                "origin", component.origin(),
                "priority", component.priority(),
                "status", InfoText.word(component.status()),
                "reason", component.reason(),
                "parameters", parameters(component.parameters()));
    }

    private static List<Map<String, Object>> parameters(List<ParameterReport> parameters) {
        return parameters.stream().map(InfoJson::parameter).toList();
    }

    private static Map<String, Object> parameter(ParameterReport parameter) {
        return Map.of(
                "name", parameter.name(),
                "type", parameter.type(),
                "default", parameter.defaultValue(),
                "range", parameter.range(),
                "level", parameter.level(),
                "jobWide", parameter.jobWide(),
                "help", parameter.help(),
                "value", parameter.value(),
                "origin", parameter.origin());
    }
}
