import java.util.Arrays;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.CfsSubsetEval;
import weka.attributeSelection.ReliefFAttributeEval;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Prints three lines for each file: the ReliefF scores, the CFS subset, and its merit before
 * locally predictive attributes are added. The class is last.
 * Usage: java -cp weka.jar WekaSelectors.java FILE.arff[.gz]...
 */
public class WekaSelectors {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Instances data = new DataSource(file).getDataSet();
            data.setClassIndex(data.numAttributes() - 1);

            ReliefFAttributeEval relief = new ReliefFAttributeEval();
            relief.buildEvaluator(data);
            double[] scores = new double[data.classIndex()];
            for (int at = 0; at < scores.length; at++) {
                scores[at] = relief.evaluateAttribute(at);
            }
            System.out.println(Arrays.toString(scores));

            CfsSubsetEval cfs = new CfsSubsetEval();
            cfs.buildEvaluator(data);
            int[] best = new BestFirst().search(cfs, data);
            java.util.BitSet members = new java.util.BitSet();
            Arrays.stream(best).forEach(members::set);
            double merit = cfs.evaluateSubset(members);
            System.out.println(Arrays.toString(cfs.postProcess(best)));
            System.out.println(merit);
        }
    }
}
